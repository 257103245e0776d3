using System;
using System.Linq;
using UnityEditor;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Tickchart.Editor
{
    /// <summary>Unity's own widget for each of a chart's types.</summary>
    internal static class ValueField
    {
        /// <summary>Draws a value of a variable, and returns it as the user left it. An enum comes back as its name.</summary>
        public static Value Draw(string name, VarInfo variable, Value value, bool allowSceneObjects)
        {
            var label = new GUIContent(ObjectNames.NicifyVariableName(name), variable.Doc);
            if (variable.Enumeration is EnumInfo names)
            {
                int index = value.Type == DataType.String ? names.IndexOf((string)value) : (int)value;
                index = EditorGUILayout.Popup(label, index, names.Values.Select(each => new GUIContent(each)).ToArray());
                return index >= 0 && index < names.Values.Count ? (Value)names.Values[index] : value;
            }
            (double least, double most) = (variable.Minimum, variable.Maximum);
            bool hasRange = least >= int.MinValue && most <= int.MaxValue;
            switch (variable.Type)
            {
                case DataType.Bool:
                    return EditorGUILayout.Toggle(label, (bool)value);
                case DataType.Int when hasRange:
                    return EditorGUILayout.IntSlider(label, (int)value, (int)Math.Ceiling(least), (int)Math.Floor(most));
                case DataType.Int:
                    return (int)Clamp(EditorGUILayout.IntField(label, (int)value), least, most);
                case DataType.Float when hasRange:
                    // Through decimal, so that the slider's 0.1 is the chart's 0.1.
                    float slid = EditorGUILayout.Slider(label, (float)value, (float)least, (float)most);
                    return float.IsNaN(slid) ? value : (Value)Clamp((double)(decimal)Mathf.Clamp(slid, (float)least, (float)most), least, most);
                case DataType.Float:
                    return Clamp(EditorGUILayout.DoubleField(label, (double)value), least, most);
                case DataType.Entity:
                    return EditorGUILayout.ObjectField(label, (Object)value, typeof(Object), allowSceneObjects);
                case DataType.Vec2:
                    return EditorGUILayout.Vector2Field(label, (Vector2)value);
                case DataType.Vec3:
                    return EditorGUILayout.Vector3Field(label, (Vector3)value);
                default:
                    return EditorGUILayout.TextField(label, (string)value);
            }
        }

        /// <summary>Whether a stored value still suits a variable.</summary>
        public static bool Suits(Value value, VarInfo variable) => variable.Enumeration != null && value.Type == DataType.String
            ? variable.Enumeration.IndexOf((string)value) >= 0
            : Value.Fits(value.Type, variable.Type);

        private static double Clamp(double value, double least, double most) => Math.Max(least, Math.Min(most, value));
    }
}
