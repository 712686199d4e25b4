from workbench.core.findings import Finding, Findings

NOTES = [Finding("noisy", "info", "It is <b>noisy</b>.", f"line {line}") for line in range(200)]
FINDINGS = Findings([*NOTES, Finding("broken", "error", "It is broken.", "line 7")])


def test_a_cell_shows_a_row_for_each_code():
    assert repr(FINDINGS).splitlines() == [
        "1 error, 200 notes.",
        "error   broken (1), line 7: It is broken.",
        "info    noisy (200), line 0: It is <b>noisy</b>.",
    ]
    html = FINDINGS._repr_html_()
    assert html.count("<tr") == 3 and "&lt;b&gt;noisy" in html
    assert "No findings." in Findings()._repr_html_()


def test_abridging_counts_the_rest_and_keeps_errors_first():
    assert FINDINGS.abridge(2).messages == ("It is broken.", *[NOTES[0].message] * 2, "And 198 more like this.")


def test_a_repeat_of_a_known_finding_is_new():
    assert Findings([NOTES[0], NOTES[0], NOTES[1]]).subtract(NOTES[:2]) == [NOTES[0]]


def test_an_abridged_list_shows_the_true_counts():
    assert repr(FINDINGS.abridge(2)) == repr(FINDINGS)
