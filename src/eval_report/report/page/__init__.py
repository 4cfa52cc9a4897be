"""Write report.html."""
