ide_PACKAGES := jansson libseccomp libmd libutf8proc
