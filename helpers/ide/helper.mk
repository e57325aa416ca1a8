ide_PACKAGES := jansson libseccomp libmd
