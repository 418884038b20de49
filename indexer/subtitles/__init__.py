"""Reading subtitles, beside a video and inside it, into tracks of timed cues."""
