"""A folder for each page: its controls and callbacks, and its Dash-free views."""
