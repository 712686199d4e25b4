"""What a format builds its screens from: the state, the parts, and the tabs that all share."""
