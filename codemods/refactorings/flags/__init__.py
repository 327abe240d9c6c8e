"""[flags]: a build flag replaced by its inverse or by a constant."""
