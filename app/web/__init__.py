"""The web app: a FastAPI server over the API, and the static pages that it serves."""
