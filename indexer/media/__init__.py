"""Finding media files, and reading frames and clips out of them."""
