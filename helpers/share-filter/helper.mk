share-filter_PACKAGES := libseccomp
