"""Operations on triangle and quad meshes."""
