"""The one reader of tables. Each format can write its file again, with the changes that a `Rewrite` asks for."""
