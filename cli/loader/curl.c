#include "cli/loader/loader.h"

#include <curl/curl.h>
#include <stdarg.h>

/* These check the type of the last argument where they are called. */
#undef curl_easy_getinfo
#undef curl_easy_setopt
#undef curl_multi_setopt

/* clang-format off */
PH_FORWARD(CURLcode, curl_global_init, (long flags), (flags))
PH_FORWARD(CURL *, curl_easy_init, (void), ())
PH_FORWARD_VOID(curl_easy_cleanup, (CURL *curl), (curl))
PH_FORWARD(const char *, curl_easy_strerror, (CURLcode code), (code))
PH_FORWARD(struct curl_slist *, curl_slist_append, (struct curl_slist *list, const char *data),
           (list, data))
PH_FORWARD_VOID(curl_slist_free_all, (struct curl_slist *list), (list))
PH_FORWARD(CURLM *, curl_multi_init, (void), ())
PH_FORWARD(CURLMcode, curl_multi_cleanup, (CURLM *multi), (multi))
PH_FORWARD(CURLMcode, curl_multi_add_handle, (CURLM *multi, CURL *curl), (multi, curl))
PH_FORWARD(CURLMcode, curl_multi_remove_handle, (CURLM *multi, CURL *curl), (multi, curl))
PH_FORWARD(CURLMcode, curl_multi_perform, (CURLM *multi, int *running), (multi, running))
PH_FORWARD(CURLMcode, curl_multi_poll,
           (CURLM *multi, struct curl_waitfd fds[], unsigned nfds, int timeout, int *ret),
           (multi, fds, nfds, timeout, ret))
PH_FORWARD(CURLMsg *, curl_multi_info_read, (CURLM *multi, int *msgs), (multi, msgs))
/* clang-format on */

CURLcode curl_easy_getinfo(CURL *curl, CURLINFO info, ...)
{
    PH_FIND_REAL(curl_easy_getinfo);
    va_list rest;
    va_start(rest, info);
    void *out = va_arg(rest, void *);
    va_end(rest);
    return real(curl, info, out);
}

/* An option's number tells the type of its value. We set no option that takes a blob.
 * NOLINTBEGIN(bugprone-branch-clone): curl_off_t is not long everywhere. */
#define SET_OPTION(handle, option, rest)                                                           \
    ((option) < CURLOPTTYPE_OBJECTPOINT ? real(handle, option, va_arg(rest, long))                 \
     : (option) < CURLOPTTYPE_OFF_T     ? real(handle, option, va_arg(rest, void *))               \
                                        : real(handle, option, va_arg(rest, curl_off_t)))

CURLcode curl_easy_setopt(CURL *curl, CURLoption option, ...)
{
    PH_FIND_REAL(curl_easy_setopt);
    va_list rest;
    va_start(rest, option);
    CURLcode code = SET_OPTION(curl, option, rest);
    va_end(rest);
    return code;
}

CURLMcode curl_multi_setopt(CURLM *multi, CURLMoption option, ...)
{
    PH_FIND_REAL(curl_multi_setopt);
    va_list rest;
    va_start(rest, option);
    CURLMcode code = SET_OPTION(multi, option, rest);
    va_end(rest);
    return code;
}
/* NOLINTEND(bugprone-branch-clone) */
