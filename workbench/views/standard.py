"""The screen of a format that has none of its own."""

from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import make_compare_tab
from workbench.views.explore.view import EXPLORE

SCREEN = Screen((Tab("Entries", BrowseView), make_compare_tab(), EXPLORE))
