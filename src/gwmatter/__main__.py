from gwmatter.cli import main

main()
