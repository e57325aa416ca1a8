guard_PACKAGES := jansson libseccomp libmd
