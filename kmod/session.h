/* SPDX-License-Identifier: GPL-2.0 */
/* A session is an open file of the character device. */
#ifndef TT_SESSION_H
#define TT_SESSION_H

#include "request.h"

struct file;
struct genl_family;
struct genl_info;
struct tt_session;

int tt_session_init(void);
void tt_session_exit(void);
/* NULL if @file is something else. The session lasts while the file is held. */
struct tt_session *tt_session_of(struct file *file);

int tt_session_setup(struct tt_session *session, size_t ring_size, struct tt_error *err);
int tt_session_trace(struct tt_session *session, const struct tt_request *request,
		     struct tt_error *err);
int tt_session_stop(struct tt_session *session, struct tt_error *err);
/* Any TRACETOOL_CMD_PMC_* command. */
int tt_session_count(struct tt_session *session, const struct genl_family *family,
		     struct genl_info *info, struct tt_error *err);

#endif
