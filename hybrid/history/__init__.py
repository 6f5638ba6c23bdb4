"""What runs did: the store, its reports, and the page on which a person reviews them."""
