//! Desktop notifications, by each system's own command. The text never becomes part of a script.

use crate::sys::environment::{Environment, Os};
use crate::sys::program::Call;
use crate::sys::{files, quote};

const TITLE: &str = "routine-sweeper";
const TEXT_VARIABLE: &str = "ROUTINE_SWEEPER_TEXT";
/// The script that shows a toast. That needs a registered app id, and PowerShell's will do.
const TOAST: &str = r"$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$lines.Item(0).InnerText = 'routine-sweeper'
$lines.Item(1).InnerText = $env:ROUTINE_SWEEPER_TEXT
$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($toast))";

/// The command that shows this text as a notification.
pub fn call(environment: &Environment, text: &str) -> Call {
    match environment.os {
        Os::Mac => {
            let show = "display notification (item 2 of argv) with title (item 1 of argv)";
            Call::of(&[
                "osascript",
                "-e",
                "on run argv",
                "-e",
                show,
                "-e",
                "end run",
                "--",
                TITLE,
                text,
            ])
        }
        Os::Windows => Call {
            variables: vec![(TEXT_VARIABLE, text.to_owned())],
            ..Call::of(&[
                "powershell",
                "-NoProfile",
                "-NonInteractive",
                "-Command",
                &TOAST.replace('\n', "; "),
            ])
        },
        Os::Linux => {
            // notify-send reads backslash escapes in the body, and the desktop reads markup.
            let body = quote::xml(text).replace('\\', r"\\");
            let mut call = Call::of(&["notify-send", "--app-name", TITLE, "--", TITLE, &body]);
            // In the C locale it refuses any text that is not ASCII.
            call.variables.push(("LC_ALL", "C.UTF-8".to_owned()));
            // cron does not tell a job where the desktop is.
            if let (None, Some(user)) =
                (environment.var("DBUS_SESSION_BUS_ADDRESS"), files::owner(&environment.home))
            {
                call.variables
                    .push(("DBUS_SESSION_BUS_ADDRESS", format!("unix:path=/run/user/{user}/bus")));
            }
            call
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = r#"-e "x" & $(evil) 'y' <b>\n"#;

    #[test]
    fn a_routines_name_stays_text_on_each_system() {
        let on = |os| call(&Environment::fake(os, "/h".as_ref(), &[]), NAME);
        let mac = on(Os::Mac).words;
        assert_eq!(mac[mac.len() - 3..], ["--", TITLE, NAME]);
        assert_eq!(mac.concat().matches("evil").count(), 1);

        let windows = on(Os::Windows);
        assert_eq!(windows.variables, [(TEXT_VARIABLE, NAME.to_owned())]);
        assert!(
            windows.words.concat().contains(TEXT_VARIABLE)
                && !windows.words.concat().contains(['"', '\n'])
        );

        let linux = on(Os::Linux).words;
        assert_eq!(
            linux[linux.len() - 3..],
            ["--", TITLE, r#"-e "x" &amp; $(evil) 'y' &lt;b&gt;\\n"#]
        );
    }
}
