"""From sound to words: finding where someone speaks, and Whisper's transcript of that."""
