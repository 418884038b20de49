"""The command line. It parses options, calls the API and prints."""
