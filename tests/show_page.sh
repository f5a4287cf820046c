#!/bin/bash
# Prints what Chromium makes of a page in the current folder: its markup, or with --text only its text.
set -euo pipefail

tags='^$'
if [ "$1" = --text ]; then
    tags='<[^>]*>'
    shift
fi
chromium --headless --no-sandbox --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
    --user-data-dir=profile --dump-dom "file://$PWD/$1" 2>log |
    sed -n '/^<main>/,$p' | sed '/^<script/,$d' | sed "s/$tags/ /g"
