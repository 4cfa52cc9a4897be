"""Reading the files of evaluation tools, with one module for each tool."""
