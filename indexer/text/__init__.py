"""The words of subtitles and file names: their terms, their index, and quoting them."""
