"""Photos in and out: decoding, colour spaces, crops and saving."""
