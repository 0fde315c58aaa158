"""What the pages for people who are not signed in accept. The rules are in people.py."""

from typing import Any

from django import forms
from django.http import HttpRequest

from accounts.people import PASSWORD_LENGTH
from foundation.errors import Refused


class SignIn(forms.Form):
    username = forms.CharField(label="User name", max_length=150)
    password = forms.CharField(label="Password", max_length=PASSWORD_LENGTH, strip=False)


class NewName(forms.Form):
    username = forms.CharField(label="User name", max_length=150)


class NewPassword(forms.Form):
    password = forms.CharField(label="Password", max_length=PASSWORD_LENGTH, strip=False)
    again = forms.CharField(label="Password again", max_length=PASSWORD_LENGTH, strip=False)

    def clean(self) -> dict[str, Any]:
        if not self.errors and self.cleaned_data["password"] != self.cleaned_data["again"]:
            raise forms.ValidationError("The two passwords differ. Type them again.")
        return self.cleaned_data


class NewAccount(NewName, NewPassword):
    pass


def posted(request: HttpRequest, form_class: type[forms.Form]) -> dict[str, Any]:
    """The request's fields as checked by the form, or a refusal that names the first fault."""
    form = form_class(request.POST)
    for name, errors in form.errors.items():
        label = f"{form.fields[name].label}: " if name in form.fields else ""
        raise Refused(f"{label}{errors[0]}")
    return form.cleaned_data
