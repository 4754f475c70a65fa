"""One function for each file format. Each turns files into blocks of records."""
