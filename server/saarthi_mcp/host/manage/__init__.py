"""Operations that write the config files, the grants and the vault."""
