AC_PREREQ([2.69])
AC_INIT([cgroup2x], [0.4.0])
AC_CONFIG_SRCDIR([src/plugins/proctrack/cgroup2x/entry.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([1.16 foreign nostdinc subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

CGROUP2X_SLURM_SOURCE

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
PKG_CHECK_MODULES([JSON_C], [json-c >= 0.13])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
# Their headers are not ours to warn about.
JSON_C_CFLAGS=$(echo " $JSON_C_CFLAGS" | sed "s/ -I/ -isystem /g")
CMOCKA_CFLAGS=$(echo " $CMOCKA_CFLAGS" | sed "s/ -I/ -isystem /g")

AC_ARG_WITH([plugindir],
  [AS_HELP_STRING([--with-plugindir=DIR],
    [Slurm's PluginDir @<:@LIBDIR/slurm@:>@])],
  [], [with_plugindir='${libdir}/slurm'])
AS_CASE([$with_plugindir], [/*|'$'*], [], [AC_MSG_ERROR(
[--with-plugindir takes an absolute path: the PluginDir that
"scontrol show config" prints.])])
AC_SUBST([plugindir], [$with_plugindir])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

# Last, so that it wins over a site's -z now: slurmd lacks some functions of
# slurmstepd that the plugins refer to.
LDFLAGS="$LDFLAGS -Wl,-z,lazy"

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
