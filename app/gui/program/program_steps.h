// The three steps from a program to a confirmed gain. Each opens its dialog.
#pragma once

#include <string>

class QWidget;

namespace tutti {

class Session;

namespace capture {
struct UserProgram;
}

/// The trace is saved, and opens on the Trace page.
void askToRecord(Session& session, QWidget* parent);
/// The new project opens, and its sweep starts. An empty name stands for the costliest kernel.
void askToCapture(Session& session, QWidget* parent, const std::string& kernel);
/// The open project was captured from that program.
void askToConfirm(Session& session, QWidget* parent, const capture::UserProgram& program);

} // namespace tutti
