"""[scripts]: LibCST codemods and Bowler queries."""
