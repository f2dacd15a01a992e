"""Boards: the logs that hold their events, and the ratings that follow from them. Nothing here does I/O."""
