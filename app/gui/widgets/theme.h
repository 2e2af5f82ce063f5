// The light and dark themes, and icons that follow them.
#pragma once

#include <QIcon>

namespace tutti {

enum class Theme { Light, Dark };

/// The one that the user chose last, or else the one nearest to the desktop's.
Theme preferredTheme();
void applyTheme(Theme theme);
void rememberTheme(Theme theme);
Theme currentTheme();

/// An icon from resources/icons, in `colour` or else in the theme's text colour.
QIcon themedIcon(const QString& name, const QColor& colour = {});

} // namespace tutti
