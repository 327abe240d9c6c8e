"""[patterns]: structural search and replacement. One matcher and one template engine serve every language."""
