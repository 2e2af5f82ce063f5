// The light and dark themes, and icons that follow them.
#pragma once

#include <QAction>
#include <QIcon>
#include <functional>

namespace tutti {

enum class Theme { Light, Dark };

/// The one that the user chose last, or else the one nearest to the desktop's.
Theme preferredTheme();
void applyTheme(Theme theme);
void rememberTheme(Theme theme);
Theme currentTheme();
/// For text that has colours written into it.
void onThemeChange(QWidget& widget, std::function<void()> rewrite);

/// An icon from resources/icons, in `colour` or else in the theme's text colour.
QIcon themedIcon(const QString& name, const QColor& colour = {});

/// `name` is the action's, and its icon's.
QAction* makeAction(const char* name, const QString& text, const QKeySequence& keys, QObject* owner);

} // namespace tutti
