"""Everything between the analyses and the pages: storage, jobs and HTTP routes."""
