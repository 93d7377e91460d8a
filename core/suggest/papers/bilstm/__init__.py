"""Count Love (Leung and Perkins, 2021): BiLSTMs over word vectors."""
