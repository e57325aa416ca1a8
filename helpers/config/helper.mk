config_PACKAGES := yaml-0.1 libidn2 jansson
