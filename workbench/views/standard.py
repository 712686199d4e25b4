"""The screen of a format that has none of its own."""

from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import CompareView

SCREEN = Screen((Tab("Entries", BrowseView), Tab("Compare", CompareView)))
