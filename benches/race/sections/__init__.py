"""One module for each table. Its `race` prints the table, and gives what plancheck took on each row."""
