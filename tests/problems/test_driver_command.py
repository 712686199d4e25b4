"""MIOpen's keys and driver commands. The expected keys are worked out from the rules in MIOpen's source."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.miopen.support import BACKWARD, COMMAND, FORWARD, WEIGHTS, convolution
from workbench.core.errors import WorkbenchError
from workbench.problems.convolution import Convolution
from workbench.problems.driver_command import read_command, write_command

DEEP = "conv -n 2 -c 4 -H 9 -W 10 -k 6 -y 3 -x 1 -F 1"
DEEP_KEY = "4-8-9-10-2x3x1-6-5-7-5-2-1x0x0-2x1x2-1x1x1-0-NCDHW-FP32-F"
SMALL = "conv -n 1 -c 4 -H 8 -W 8 -k 6 -y 3 -x 3"


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        (f"{COMMAND} -F 1 -t 1", [FORWARD]),
        (f"MIOpen(HIP): Command [LogCmdConvolution] ./bin/{COMMAND} -F 2 -t 1 -S 85", [BACKWARD]),
        (f"$ {COMMAND} \\\n  --forw 5 -V 0", [FORWARD, WEIGHTS]),
        (COMMAND, [FORWARD, BACKWARD, WEIGHTS]),
        (f"{DEEP} --spatial_dim 3 --in_d 8 --fil_d 2 --pad_d 1 --conv_stride_d 2 -v 2", [DEEP_KEY]),
        (f"{DEEP} -_ 3 '-!' 8 -@ 2 -\\$ 1 -# 2 -v 2", [DEEP_KEY]),
        ("conv -F 1", ["3-32-32-3x3-32-30-30-100-0x0-1x1-1x1-0-NCHW-FP32-F"]),
        (f"{SMALL} -l 2 -g 2 -F 1", ["4-8-8-3x3-6-4-6-1-0x0-1x1-2x1-0-NCHW-FP32-F_g2"]),
        (f"{SMALL} -z same -F 1", ["4-8-8-3x3-6-8-8-1-1x1-1x1-1x1-0-NCHW-FP32-F"]),
        (f"{SMALL} -l 9 -F 1", ["4-8-8-3x3-6-1-6-1-0x0-1x1-9x1-0-NCHW-FP32-F"]),
        (f"{SMALL} --in_layout NHWC -U fp8 -F 2", ["6-6-6-3x3-4-8-8-1-0x0-1x1-1x1-0-NCHW-NCHW-NHWC-FP32-B_coFP8"]),
        (f"{SMALL} -m trans -u 2 -v 2 -g 2 -Y 1 -F 1", ["4-8-8-3x3-12-18-17-1-0x0-2x2-1x1-0-NCHW-FP32-B_g2"]),
    ],
)
def test_a_command_gives_its_keys(command, keys):
    found = read_command(command)
    assert [one.key for one in found.convolutions] == keys
    assert bool(found.notes) == ("trans" in command)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("MIOpenDriver bnorm -n 1", "holds convolutions"),
        (f"{SMALL} --fast 1", "'fast' is no option"),
        (f"{SMALL} -u 0", "conv_stride_h is a whole number of 1 or more"),
        (f"{SMALL} -n 2", "one value, once"),
        (f"{SMALL} -F 8", "a sum of 1, 2 and 4"),
        (f"{SMALL} --in_layout '$(id)'", "no key that MIOpen asks for"),
    ],
)
def test_what_is_not_understood_is_named(command, cause):
    with pytest.raises(WorkbenchError, match=cause):
        read_command(command)


def test_a_gradient_shows_the_forward_shape():
    assert str(Convolution.from_key(BACKWARD)) == "B FP16 16×64×56² → 128 3² p1 s2"


@given(
    st.builds(
        convolution,
        *(st.sampled_from(names.split()) for names in ("F B W", "FP32 BF16 INT8", "NCHW NHWC NCDHW NDHWC")),
        *[st.integers(1, 300)] * 4,
        *[st.integers(1, 7)] * 3,
    )
)
def test_a_key_and_a_command_both_read_back(original):
    command = write_command(original)
    assert Convolution.from_key(original.key) == original
    assert read_command(command).convolutions == (original,)
    assert shlex.join(command.split()) == command


@pytest.mark.parametrize("key", [FORWARD.replace("-28-28", "-27-28"), FORWARD.replace("FP16", "FP16FP16FP32")])
def test_no_command_is_given_that_would_measure_something_else(key):
    with pytest.raises(WorkbenchError, match="No MIOpenDriver command"):
        write_command(Convolution.from_key(key))
