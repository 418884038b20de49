"""What is said in shots and what their files are called: subtitles, and the index of their words."""
