"""The audience report: its data model, chart and HTML page."""
