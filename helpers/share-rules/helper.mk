share-rules_PACKAGES := libutf8proc
share-rules_COMMON := hide journal number util
