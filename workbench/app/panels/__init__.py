"""What takes the place of the tabs for a moment: opening, saving and the list of edits."""
