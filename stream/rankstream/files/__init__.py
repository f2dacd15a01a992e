"""Users' files, as people have them, to checked events. `reading.read_files` is the way in."""
