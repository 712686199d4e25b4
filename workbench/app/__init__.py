"""The widget's shell: top bar, headline, tabs, and the panels that open and save."""
