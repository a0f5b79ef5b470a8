#!/usr/bin/env bash
# Draws a Markdown report much as GitHub shows a comment. Needs cmark-gfm, chromium and pngquant.
# Usage: draw-report.sh KCHECK PICTURE [OPTION...]. Without options, it draws the README's picture.
set -euo pipefail

readonly WIDTH=860
kcheck=$1 picture=$2
shift 2
examples=$(dirname "$0")/../examples
(($#)) || set -- --root "$examples/after" --base-dir "$examples/before" \
  --allow null-list apps/catalog apps/worker

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
{
  cat <<'HTML'
<!doctype html><meta charset="utf-8">
<style>
  html { overflow: hidden; background: #fff }
  body { margin: 0; padding: 0 20px 12px; border: 1px solid #d1d9e0; border-radius: 6px; color: #1f2328;
         font: 14px/1.5 "Liberation Sans", Helvetica, Arial, sans-serif }
  h2 { margin: 16px 0 12px; padding-bottom: 6px; border-bottom: 1px solid #d1d9e0 }
  h3 { margin: 20px 0 12px }
  p, ul, pre { margin: 0 0 12px }
  details { margin-bottom: 4px }
  code { padding: 2px 5px; border-radius: 6px; background: #eff1f3; font: 85% "Liberation Mono", Menlo, monospace }
  pre { padding: 12px; border-radius: 6px; background: #f6f8fa; line-height: 1.3; overflow: hidden }
  pre code { padding: 0; background: none }
</style>
<script>onload = () => document.title = document.body.offsetHeight</script>
HTML
  "$kcheck" check --diff --format markdown --fail-on never "$@" |
    cmark-gfm --unsafe --hardbreaks -e table -e autolink -e strikethrough -e tagfilter
} >"$folder/report.html"

browse() {
  # The page is our own, and root cannot start the sandbox.
  chromium --headless --no-sandbox --disable-background-networking --log-level=3 \
    --user-data-dir="$folder/profile" "$@" "file://$folder/report.html" 2>/dev/null
}
height=$(browse --window-size="$WIDTH,600" --dump-dom | sed -n 's|.*<title>\([0-9]*\)</title>.*|\1|p')
browse --window-size="$WIDTH,$height" --screenshot="$folder/report.png" >/dev/null
pngquant --force --strip --nofs --output "$picture" 48 "$folder/report.png"
