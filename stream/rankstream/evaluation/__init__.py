"""How well methods predict a board's own matches, and the settings under which they predict best."""
