"""The release. A module of its own, since the package itself imports the top layers."""

VERSION = "0.2.0"
