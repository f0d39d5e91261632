"""What gnnviz packs its own files in, and how much any file may hold."""
