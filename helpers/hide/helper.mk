hide_PACKAGES := libutf8proc
