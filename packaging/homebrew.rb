# It builds from source, against Homebrew's own libraries.
class RaphaelLoop < Formula
  desc "Keeps a coding agent at work until your checks really pass"
  homepage "@HOMEPAGE@"
  url "@HOMEPAGE@/releases/download/v@VERSION@/raphael-@VERSION@-source.tar.gz"
  sha256 "@SHA256@"
  license "MIT"

  depends_on "meson" => :build
  depends_on "ninja" => :build
  depends_on "pkgconf" => :build
  depends_on "cmark-gfm"
  depends_on "glib"
  depends_on "jansson"
  depends_on "libyaml"
  depends_on "nettle"

  uses_from_macos "python" => :build

  on_macos do
    depends_on "gettext"
  end

  def install
    system "meson", "setup", "build", "-Dprefer_static=false", *std_meson_args
    system "meson", "compile", "-C", "build", "raphael"
    system "meson", "install", "-C", "build"
  end

  test do
    system "git", "init", "--quiet"
    system bin/"raphael", "run", "Make the file", "--check", "test -f made", "--agent-cmd", "touch made"
    assert_path_exists testpath/"made"
  end
end
