.PHONY: gallery browser

# Runs every example, and rewrites docs/gallery.md and its figures.
gallery: build
	go run ./scripts/gallery

browser:
	.ci/browser
