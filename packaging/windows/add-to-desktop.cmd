@echo off
rem Has this bundle open .annot files, for the current user.
set "classes=HKCU\Software\Classes"
reg add "%classes%\.annot" /ve /d annotator.project /f
reg add "%classes%\annotator.project" /ve /d "annotator project" /f
reg add "%classes%\annotator.project\DefaultIcon" /ve /d "%~dp0annotator.exe,0" /f
reg add "%classes%\annotator.project\shell\open\command" /ve /d "\"%~dp0annotator.exe\" \"%%1\"" /f
