"""What a visitor has, from click to click and from page to page. No widgets are imported."""
